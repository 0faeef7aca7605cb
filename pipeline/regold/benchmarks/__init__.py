"""Load files and Hub datasets as questions."""
