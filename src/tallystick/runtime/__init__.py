"""Where settings, journal, models and tools are put together for a front end."""
