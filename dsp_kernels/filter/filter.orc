.function filter_orc_widen
.dest 2 out int16_t
.source 1 in
.param 2 shift
.temp 2 word
convubw word, in
shlw out, word, shift

.function filter_orc_start_smoothing
.dest 2 total int16_t
.source 2 centre int16_t
.param 2 weight
.temp 2 term
addw term, centre, centre
mulhuw term, term, weight
avguw total, term, 0

.function filter_orc_smooth_pair
.dest 2 total int16_t
.source 2 a int16_t
.source 2 b int16_t
.param 2 weight
.temp 2 term
avguw term, a, b
addw term, term, term
mulhuw term, term, weight
avguw term, term, 0
addw total, total, term

.function filter_orc_smooth_two_pairs
.dest 2 total int16_t
.source 2 a int16_t
.source 2 b int16_t
.source 2 c int16_t
.source 2 d int16_t
.param 2 first_weight
.param 2 second_weight
.temp 2 first
.temp 2 second
avguw first, a, b
addw first, first, first
mulhuw first, first, first_weight
avguw first, first, 0
avguw second, c, d
addw second, second, second
mulhuw second, second, second_weight
avguw second, second, 0
addw first, first, second
addw total, total, first

.function filter_orc_smoothed_to_bytes
.dest 1 out
.source 2 total int16_t
.temp 2 doubled
addw doubled, total, total
addw doubled, doubled, 128
convhwb out, doubled

.function filter_orc_start_sum
.dest 4 total int32_t
.source 2 a int16_t
.source 2 b int16_t
.source 2 c int16_t
.source 2 d int16_t
.param 2 first_weight
.param 2 second_weight
.param 4 offset
.temp 2 pair
.temp 4 first
.temp 4 second
addw pair, a, b
mulswl first, pair, first_weight
addw pair, c, d
mulswl second, pair, second_weight
addl first, first, second
addl total, first, offset

.function filter_orc_add_to_sum
.dest 4 total int32_t
.source 2 a int16_t
.source 2 b int16_t
.source 2 c int16_t
.source 2 d int16_t
.param 2 first_weight
.param 2 second_weight
.temp 2 pair
.temp 4 first
.temp 4 second
addw pair, a, b
mulswl first, pair, first_weight
addw pair, c, d
mulswl second, pair, second_weight
addl first, first, second
addl total, total, first

.function filter_orc_sum_to_words
.dest 2 out int16_t
.source 4 total int32_t
.param 4 shift
.temp 4 scaled
shrsl scaled, total, shift
convssslw out, scaled

.function filter_orc_sum_to_bytes
.dest 1 out
.source 4 total int32_t
.param 4 shift
.temp 4 scaled
.temp 2 word
shrsl scaled, total, shift
convssslw word, scaled
convsuswb out, word

.function filter_orc_exchange
.dest 1 low
.dest 1 high
.source 1 a
.source 1 b
minub low, a, b
maxub high, a, b

.function filter_orc_sort3
.dest 1 low
.dest 1 middle
.dest 1 high
.source 1 a
.source 1 b
.source 1 c
.temp 1 lesser
.temp 1 greater
minub lesser, a, b
maxub greater, a, b
minub low, lesser, c
maxub high, greater, c
maxub lesser, lesser, c
minub middle, lesser, greater

.function filter_orc_median5
.dest 1 out
.source 1 up
.source 1 down
.source 1 left
.source 1 right
.source 1 centre
.temp 1 a
.temp 1 b
.temp 1 c
minub a, up, down
minub c, left, right
maxub a, a, c
maxub b, up, down
maxub c, left, right
minub b, b, c
minub c, a, b
maxub a, a, b
maxub c, c, centre
minub out, a, c

.function filter_orc_highest_of_3
.dest 1 out
.source 1 a
.source 1 b
.source 1 c
.temp 1 greater
maxub greater, a, b
maxub out, greater, c

.function filter_orc_lowest_of_3
.dest 1 out
.source 1 a
.source 1 b
.source 1 c
.temp 1 lesser
minub lesser, a, b
minub out, lesser, c

# The middle one of low, high, and the middle one of a, b and c.
.function filter_orc_median9
.dest 1 out
.source 1 low
.source 1 high
.source 1 a
.source 1 b
.source 1 c
.temp 1 middle
.temp 1 bound
minub middle, a, b
maxub middle, middle, c
maxub bound, a, b
minub middle, middle, bound
minub bound, low, high
maxub middle, middle, bound
maxub bound, low, high
minub out, middle, bound

# One direction's gradient, squared. Beyond 255 the magnitude saturates anyway.
.function filter_orc_square_gradient
.dest 2 out uint16_t
.source 1 before_a
.source 1 before_b
.source 1 before_c
.source 1 after_a
.source 1 after_b
.source 1 after_c
.temp 2 total
.temp 2 word
convubw total, after_b
convubw word, before_b
subw total, total, word
addw total, total, total
convubw word, after_a
addw total, total, word
convubw word, after_c
addw total, total, word
convubw word, before_a
subw total, total, word
convubw word, before_c
subw total, total, word
absw total, total
minsw total, total, 255
mullw out, total, total

# Settles two bits of a rounded square root.
.function filter_orc_refine_root
.dest 2 root uint16_t
.source 2 across uint16_t
.source 2 down uint16_t
.param 2 high_bit
.param 2 low_bit
.temp 2 square
.temp 2 trial
.temp 2 excess
addusw square, across, down
addw trial, root, high_bit
mullw excess, trial, trial
subw excess, excess, trial
subusw excess, square, excess
cmpeqw excess, excess, 0
andw excess, excess, high_bit
subw trial, trial, excess
addw trial, trial, low_bit
mullw excess, trial, trial
subw excess, excess, trial
subusw excess, square, excess
cmpeqw excess, excess, 0
andw excess, excess, low_bit
subw root, trial, excess

.function filter_orc_show_magnitude
.dest 1 out
.source 2 root uint16_t
.param 1 black
.param 1 white
.temp 1 shown
convwb shown, root
addusb shown, shown, black
minub out, shown, white

.function filter_orc_show_threshold
.dest 1 out
.source 2 root uint16_t
.param 1 black
.param 1 white
.param 1 threshold
.temp 1 shown
convwb shown, root
minub shown, shown, threshold
cmpeqb shown, shown, threshold
addusb shown, shown, black
minub out, shown, white
