.function blend_orc_mix
.dest 1 under
.source 1 over
.source 1 weights
.temp 1 rest
.temp 2 sum
.temp 2 part
xorb rest, weights, 255
mulubw sum, under, rest
mulubw part, over, weights
addw sum, sum, part
addw sum, sum, 128
shruw part, sum, 8
addw sum, sum, part
convhwb under, sum

.function blend_orc_halve
.dest 1 out
.source 2 upper uint8_t
.source 2 lower uint8_t
.temp 2 sum
.temp 2 part
andw sum, upper, 255
shruw part, upper, 8
addw sum, sum, part
andw part, lower, 255
addw sum, sum, part
shruw part, lower, 8
addw sum, sum, part
addw sum, sum, 2
shruw sum, sum, 2
convwb out, sum

.function blend_orc_add_saturated
.dest 1 out
.source 1 a
.source 1 b
addusb out, a, b

.function blend_orc_accumulate
.dest 2 sums uint16_t
.source 1 in
.temp 2 wide
convubw wide, in
addw sums, sums, wide
