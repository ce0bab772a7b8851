"""The LangGraph graphs in which agents and teams work. They hold control flow only."""
