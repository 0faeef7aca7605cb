"""Commands that parse, call the library and print."""
