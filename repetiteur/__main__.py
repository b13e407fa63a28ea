import sys

from repetiteur.cli import main

sys.exit(main())
