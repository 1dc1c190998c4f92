"""From the TOML file to a plan for each report."""
