.function convert_orc_lerp
.dest 1 out
.source 1 a
.source 1 b
.param 2 weight_a
.param 2 weight_b
.temp 2 sum
.temp 2 term
convubw sum, a
mullw sum, sum, weight_a
convubw term, b
mullw term, term, weight_b
addw sum, sum, term
addw sum, sum, 128
convhwb out, sum

.function convert_orc_add_taps
.dest 4 sums int32_t
.source 1 a
.source 1 b
.param 2 tap_a
.param 2 tap_b
.temp 2 sample
.temp 4 sum
.temp 4 term
convubw sample, a
mulswl sum, sample, tap_a
convubw sample, b
mulswl term, sample, tap_b
addl sum, sum, term
addl sums, sums, sum

.function convert_orc_round_sums
.dest 1 out
.source 4 sums int32_t
.temp 4 sum
.temp 2 value
addl sum, sums, 8192
shrsl sum, sum, 14
convssslw value, sum
convsuswb out, value

.function convert_orc_widen2
.dest 2 out int16_t
.source 1 a
.source 1 b
.param 2 weight_a
.param 2 weight_b
.param 2 offset
.temp 2 sum
.temp 2 term
convubw sum, a
mullw sum, sum, weight_a
convubw term, b
mullw term, term, weight_b
addw sum, sum, term
addw out, sum, offset

.function convert_orc_add_widened
.dest 2 out int16_t
.source 1 in
.param 2 weight
.temp 2 term
convubw term, in
mullw term, term, weight
addw out, out, term

.function convert_orc_expand
.dest 4 out int16_t
.source 2 even int16_t
.source 2 after_even int16_t
.source 2 odd int16_t
.source 2 after_odd int16_t
.param 2 even_weight
.param 2 after_even_weight
.param 2 odd_weight
.param 2 after_odd_weight
.temp 2 first
.temp 2 second
.temp 2 term
mullw first, even, even_weight
mullw term, after_even, after_even_weight
addw first, first, term
mullw second, odd, odd_weight
mullw term, after_odd, after_odd_weight
addw second, second, term
mergewl out, first, second

.function convert_orc_narrow
.dest 2 out int16_t
.source 4 pair int16_t
.source 4 outer_pair int16_t
.temp 2 first
.temp 2 second
.temp 2 outer
splitlw second, first, pair
select0lw outer, outer_pair
addw second, second, second
addw first, first, outer
addw out, first, second

.function convert_orc_mix8
.dest 1 out
.source 1 a
.source 1 b
.source 1 c
.param 2 factor_a
.param 2 factor_b
.param 2 factor_c
.param 2 offset
.const 1 zero 0
.const 1 half 128
.temp 1 centred
.temp 2 sum
.temp 2 term
xorb centred, a, half
mergebw sum, zero, centred
mulhsw sum, sum, factor_a
xorb centred, b, half
mergebw term, zero, centred
mulhsw term, term, factor_b
addw sum, sum, term
xorb centred, c, half
mergebw term, zero, centred
mulhsw term, term, factor_c
addw sum, sum, term
addssw sum, sum, offset
shrsw sum, sum, 5
convsuswb out, sum

.function convert_orc_mix16
.dest 1 out
.source 2 a int16_t
.source 2 b int16_t
.source 2 c int16_t
.param 2 factor_a
.param 2 factor_b
.param 2 factor_c
.param 2 offset
.temp 2 sum
.temp 2 term
mulhsw sum, a, factor_a
mulhsw term, b, factor_b
addw sum, sum, term
mulhsw term, c, factor_c
addw sum, sum, term
addssw sum, sum, offset
shrsw sum, sum, 5
convsuswb out, sum

.function convert_orc_grey
.dest 2 out int16_t
.source 1 luma
.param 2 factor
.param 2 offset
.const 1 zero 0
.const 1 half 128
.temp 1 centred
.temp 2 term
xorb centred, luma, half
mergebw term, zero, centred
mulhsw term, term, factor
addw out, term, offset

.function convert_orc_colours
.dest 1 first
.dest 1 green
.dest 1 third
.source 2 grey int16_t
.source 2 a int16_t
.source 2 b int16_t
.param 2 outer_a
.param 2 outer_b
.param 2 green_a
.param 2 green_b
.temp 2 sum
.temp 2 term
mulhsw sum, a, outer_a
addw sum, sum, grey
shrsw sum, sum, 5
convsuswb first, sum
mulhsw sum, a, green_a
mulhsw term, b, green_b
addw sum, sum, term
addw sum, sum, grey
shrsw sum, sum, 5
convsuswb green, sum
mulhsw sum, b, outer_b
addw sum, sum, grey
shrsw sum, sum, 5
convsuswb third, sum
