"""The report as data: blocks of text, tables and charts. Nothing here computes a statistic."""
