"""The user's own documents as a source."""
