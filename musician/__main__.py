import sys

from musician.cli import main

sys.exit(main())
