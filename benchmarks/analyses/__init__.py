"""Whether receipts give a sign on realistic mistakes, and leave honest numbers alone."""
