"""The DOM view: the page proposes words, and the screenshot alone decides what is listed."""
