"""The graphs of a step that is done in many parts. Each is named as in `planning.fan_outs`."""
