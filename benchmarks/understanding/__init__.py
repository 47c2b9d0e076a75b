"""How much of what the gate keeps is right, and how much that is right it keeps."""
