"""MediaWiki markup, parsed into passages without fetching templates."""
