from opaquegen.hil.suites import SUITES

OPERATIONS = SUITES.operations
