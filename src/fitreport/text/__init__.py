"""Numbers and phrases as readers see them, shared by checks, summary, figures and sections."""
