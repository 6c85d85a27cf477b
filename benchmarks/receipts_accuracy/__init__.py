"""How often tracing flags a wrong number, and how often an honest one."""
