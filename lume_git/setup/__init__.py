"""Init, hook installation and schedules."""
