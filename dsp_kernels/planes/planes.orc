.function plane_orc_split2
.dest 1 first
.dest 1 second
.source 2 in uint8_t
splitwb second, first, in

.function plane_orc_split4
.dest 1 first
.dest 1 second
.dest 1 third
.dest 1 fourth
.source 4 in uint8_t
.temp 2 low
.temp 2 high
splitlw high, low, in
splitwb second, first, low
splitwb fourth, third, high

.function plane_orc_merge2
.dest 2 out uint8_t
.source 1 first
.source 1 second
mergebw out, first, second

.function plane_orc_merge4
.dest 4 out uint8_t
.source 1 first
.source 1 second
.source 1 third
.source 1 fourth
.temp 2 low
.temp 2 high
mergebw low, first, second
mergebw high, third, fourth
mergewl out, low, high

.function plane_orc_split_rgb16
.dest 1 red
.dest 1 green
.dest 1 blue
.source 2 in uint8_t
.temp 2 field
.const 2 five_bits 264
.const 2 six_bits 260
andw field, in, 0xf800
mulhuw field, field, five_bits
convwb red, field
shlw field, in, 5
andw field, field, 0xfc00
mulhuw field, field, six_bits
convwb green, field
shlw field, in, 11
mulhuw field, field, five_bits
convwb blue, field

.function plane_orc_merge_rgb16
.dest 2 out uint8_t
.source 1 red
.source 1 green
.source 1 blue
.temp 2 pixel
.temp 2 field
convubw field, red
shruw field, field, 3
shlw pixel, field, 11
convubw field, green
shruw field, field, 2
shlw field, field, 5
orw pixel, pixel, field
convubw field, blue
shruw field, field, 3
orw out, pixel, field

.function plane_orc_split_yuyv
.dest 2 luma uint8_t
.dest 1 first
.dest 1 second
.source 4 in uint8_t
.temp 2 chroma
x2 splitwb chroma, luma, in
splitwb second, first, chroma

.function plane_orc_split_uyvy
.dest 2 luma uint8_t
.dest 1 first
.dest 1 second
.source 4 in uint8_t
.temp 2 chroma
x2 splitwb luma, chroma, in
splitwb second, first, chroma

.function plane_orc_merge_yuyv
.dest 4 out uint8_t
.source 2 luma uint8_t
.source 1 first
.source 1 second
.temp 2 chroma
mergebw chroma, first, second
x2 mergebw out, luma, chroma

.function plane_orc_merge_uyvy
.dest 4 out uint8_t
.source 2 luma uint8_t
.source 1 first
.source 1 second
.temp 2 chroma
mergebw chroma, first, second
x2 mergebw out, chroma, luma
