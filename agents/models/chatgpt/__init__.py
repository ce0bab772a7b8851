"""Using a person's ChatGPT plan, as developers.openai.com/siwc sets out for open-source tools."""
