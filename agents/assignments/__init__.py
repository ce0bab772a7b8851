"""What a job can be for, with a file for each kind, and what they share: the contract, briefings and reviews."""
