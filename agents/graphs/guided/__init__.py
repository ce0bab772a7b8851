"""Work by a model that has no tool calls of its own.

Code makes every call whose need is plain, and asks the model only for what code cannot know: the kinds of step, the
text of a document, an answer from a passage, which chart.
"""
