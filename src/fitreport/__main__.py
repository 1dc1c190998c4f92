"""python -m fitreport"""

from fitreport.cli import run

if __name__ == "__main__":
    run()
