"""A Word file as text that agents can edit, and their edits as tracked changes and comments in it.

`layout` gives the text, and knows where each character of it is in the file. `revising` takes that text as an agent
has changed it, and marks up the file until it reads so.
"""
