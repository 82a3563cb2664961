.function denoise_orc_distance
.dest 1 out
.source 1 a
.source 1 b
.temp 1 rise
.temp 1 fall
subusb rise, a, b
subusb fall, b, a
orb out, rise, fall

.function denoise_orc_add_rows
.dest 1 out
.source 1 a
.source 1 b
.source 1 c
.source 1 d
.source 1 e
.temp 1 sum
addusb sum, a, b
addusb sum, sum, c
addusb sum, sum, d
addusb out, sum, e

.function denoise_orc_add_columns
.dest 2 out uint16_t
.source 1 a
.source 1 b
.source 1 c
.source 1 d
.source 1 e
.temp 2 sum
.temp 2 term
convubw sum, a
convubw term, b
addw sum, sum, term
convubw term, c
addw sum, sum, term
convubw term, d
addw sum, sum, term
convubw term, e
addw out, sum, term

.function denoise_orc_keep
.dest 1 kept
.source 1 change
.source 2 activity uint16_t
.param 1 outlier
.param 2 limit
.param 2 span
.param 2 slope
.temp 1 excess
.temp 2 share
.temp 2 term
subusb excess, change, outlier
convubw term, excess
shlw term, term, 3
addw term, term, activity
subusw share, limit, term
minsw share, share, span
mullw share, share, slope
convubw term, change
mulhuw term, term, share
convwb kept, term

# The past, held to within "kept" of the present.
.function denoise_orc_approach
.dest 1 out
.source 1 now
.source 1 past
.source 1 kept
.temp 1 value
.temp 1 bound
addusb bound, now, kept
minub value, past, bound
subusb bound, now, kept
maxub out, value, bound
