"""The process that owns a workspace, runs goals and serves clients."""
