"""The ways of working, each a LangGraph graph, and the checks they share."""
