"""All that is special to a small model: each decision is a small structured choice, and long text is written plain."""
