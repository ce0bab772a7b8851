"""The graphs of a step that is done many times over. Each is named as in a step's `spread`."""
