from opaquegen.hil.suites import SUITES

builtin_cases = SUITES.cases
