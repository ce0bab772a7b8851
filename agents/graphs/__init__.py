"""The LangGraph graphs in which agents and teams work, and the checks that they share."""
