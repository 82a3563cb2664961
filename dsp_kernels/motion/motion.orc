.function motion_orc_add_four
.dest 2 sums uint16_t
.source 1 a
.source 1 b
.source 1 c
.source 1 d
.temp 2 sum
.temp 2 term
convubw sum, a
convubw term, b
addw sum, sum, term
convubw term, c
addw sum, sum, term
convubw term, d
addw sum, sum, term
addw sums, sums, sum
