"""Outside agents: programs that speak the Agent Client Protocol (ACP), as members of a team."""
