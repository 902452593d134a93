"""Status and doctor, and the warnings that boot is handed."""
