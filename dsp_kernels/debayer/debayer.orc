# "greens" and "evens" are masks: 255 at every second sample, else 0.

.function debayer_orc_level
.dest 1 out
.source 1 in
.source 1 evens
.param 1 black
.param 2 odd_gain
.param 2 gain_change
.const 1 zero 0
.temp 1 lit
.temp 2 gain
.temp 2 value
convsbw gain, evens
andw gain, gain, gain_change
xorw gain, gain, odd_gain
subusb lit, in, black
mergebw value, zero, lit
mulhuw value, value, gain
addw value, value, 8
shruw value, value, 4
convsuswb out, value

.function debayer_orc_mean
.dest 1 out
.source 1 a
.source 1 b
avgub out, a, b

.function debayer_orc_choose
.dest 1 out
.source 1 at_green
.source 1 elsewhere
.source 1 greens
.temp 1 change
xorb change, at_green, elsewhere
andb change, change, greens
xorb out, elsewhere, change

# Elsewhere than at green, the mean of a and b, rounded down.
.function debayer_orc_choose_mean
.dest 1 out
.source 1 at_green
.source 1 a
.source 1 b
.source 1 greens
.temp 1 mean
.temp 1 change
xorb change, a, b
andb change, change, 1
avgub mean, a, b
subb mean, mean, change
xorb change, at_green, mean
andb change, change, greens
xorb out, mean, change

.function debayer_orc_add_bytes
.dest 2 out int16_t
.source 1 a
.source 1 b
.temp 2 first
.temp 2 second
convubw first, a
convubw second, b
addw out, first, second

.function debayer_orc_add_words
.dest 2 out int16_t
.source 2 a int16_t
.source 2 b int16_t
addw out, a, b

.function debayer_orc_weigh
.dest 1 out
.source 1 centre
.source 2 a int16_t
.source 2 b int16_t
.source 2 c int16_t
.source 2 d int16_t
.param 2 centre_weight
.param 2 weight_a
.param 2 weight_b
.param 2 weight_c
.param 2 weight_d
.temp 2 sum
.temp 2 term
convubw sum, centre
mullw sum, sum, centre_weight
mullw term, a, weight_a
addw sum, sum, term
mullw term, b, weight_b
addw sum, sum, term
mullw term, c, weight_c
addw sum, sum, term
mullw term, d, weight_d
addw sum, sum, term
addw sum, sum, 8
shrsw sum, sum, 4
convsuswb out, sum
