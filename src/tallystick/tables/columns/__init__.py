"""Working out what each column holds, and turning its text into exact values."""
