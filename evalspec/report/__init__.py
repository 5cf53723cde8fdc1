"""Results to a document, and the document to HTML and Markdown."""
