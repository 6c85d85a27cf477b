"""Reading a PDF, which stores no tables, only characters with positions.

Characters are gathered into `words`, and those into `lines` of phrases that may be cells. Tables
are found by their drawn lines (`ruled_tables`) or by alignment (`unruled_tables`), and `reader`
joins them over `page_breaks`. Positions are in points, from the page's top left.
"""
