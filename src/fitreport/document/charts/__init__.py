"""Results to pictures. Builders describe a Chart as data; only `drawing` loads matplotlib."""
