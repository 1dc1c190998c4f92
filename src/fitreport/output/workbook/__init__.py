"""Excel files: `book` holds any table of rows, and `report` adds a report's sheets before it."""
