"""Many reports from one TOML file. `run` is the place to start reading.

    planning -> gathering -> stored -> making (with comparing) -> telling

Workers only compute. The process that holds the lock does all the writing and mailing, so the
workers of a killed build cannot disturb the next one. That process loads the numerical libraries
only if it has an index to render.
"""
