"""One script a page, each in screen order."""
