"""Each limit that the manual states, once."""

import math

# Numbers
MAX_DIGITS = 100_000
MAX_BITS = 2**24  # of the working precision; flint ends the process where it cannot allocate
MAX_EXACT_DIGITS = 500_000
MAX_EXACT_TERMS = 500  # of one sum or product that is not a fraction
MAX_EXACT_BITS = int(MAX_EXACT_DIGITS * math.log2(10))
MAX_DEPTH = 100
MAX_CASES = 400

# Likelihoods
MAX_POINTS = 200_000
MAX_POLYNOMIAL_DEGREE = 25_000
MAX_RATIONAL_DEGREE = 300
MAX_ROOT_DEGREE = 400  # of a polynomial whose root is offered as a closed form

# Regressions
MAX_DATA_ROWS = 1_000_000
MAX_COLUMNS = 200
MAX_ENTRIES = 20_000_000
MAX_ENTRY = 1e100  # so that sums of products of entries are finite floats
MAX_STRATUM_PAIRS = 100_000  # of a case and a control
MAX_PAIRS = 2_000_000
MAX_FORMULA_TERMS = 500_000
MAX_CASE_SETS = 200_000  # the ways to choose the cases, added over the strata of a conditional logistic model
MAX_LATTICE_DIMENSION = 5
MAX_LATTICE_WORK = 1e10  # rows times nodes
MAX_CUT_AXES = 3

# Exact tests
MAX_COUNT = 10**30
MAX_MARGIN = 10**13  # a tail of Fisher's test has about 7 * sqrt(margin) terms that matter
MAX_UNCONDITIONAL_TOTAL = 4000  # observations in both samples together
MAX_NONCENTRAL_MARGIN = 10**9  # of the least margins together: a sum has about 12 * sqrt(margin) terms that matter

# Plans
MAX_NONCENTRALITY = 10**10
MAX_OBSERVATIONS = 10**18
MAX_VALUES = 2000
MAX_TALLIED_OBSERVATIONS = 20_000
MAX_TABLE_BYTES = 10**9

# Designs
MAX_CELLS = 1_000_000
MAX_OUTCOMES = 10_000
MAX_TRIALS = 5000
MAX_STATES = 4_000_000
MAX_STORED_BITS = 1 << 30
MAX_ARM = 200
MAX_PATIENTS = 60
MAX_LOOKS = 10_000
MAX_LOOK_SIZE = 10**15
MAX_LATTICE_POINTS = 500_000

# Tables and files
MAX_JOBS = 256
MAX_FILE_BYTES = 200_000_000
MAX_TABULATED_COUNT = 10**18
MAX_ROWS = 1_000_000

# The command
MAX_TYPED_LENGTH = 50_000
MAX_TYPED_DEPTH = 40
MAX_TYPED_EXPONENT = 10**18
MAX_TYPED_TRIALS = 100_000
