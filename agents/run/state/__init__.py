"""A run's state, built from the journal: of the whole run, of each job, and of a plan or a talk."""
