"""State graphs, which are animation controllers in the form that the node editor shows."""
