"""The file name suffixes of each kind of file, in lower case."""

DELIMITED = (".csv", ".tsv", ".tab", ".psv")
JSON = (".json", ".jsonl", ".ndjson")
PARQUET = (".parquet", ".pq")
SQLITE = (".db", ".sqlite", ".sqlite3", ".db3")
WORKBOOK = (".xlsx", ".xlsm", ".xlsb", ".xltx", ".xls", ".ods")
WORD = (".docx", ".docm", ".dotx")
PDF = (".pdf",)
