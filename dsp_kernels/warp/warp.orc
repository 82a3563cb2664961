.function warp_orc_splice
.dest 2 out
.source 2 in
.param 2 mask
.temp 2 change
xorw change, out, in
andw change, change, mask
xorw out, out, change
