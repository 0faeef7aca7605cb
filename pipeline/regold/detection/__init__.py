"""Is a question time-sensitive?"""
