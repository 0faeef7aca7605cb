"""Wikipedia, or any MediaWiki, as a source."""
