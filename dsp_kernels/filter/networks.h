/* Comparison networks, which every SIMD level runs. X(low, high) leaves the lesser of two wires'
 * values on the first, and the greater on the second. They are code, since firmware has no tables.
 */
#pragma once

/* clang-format off */
#define SORT5_NETWORK(X) \
    X(0, 1) X(3, 4) X(2, 4) X(2, 3) X(1, 4) X(0, 3) X(0, 2) X(1, 3) X(1, 2)

/* Wire 5 * r + c starts with rank r of sorted column c. Sorting each rank, and then the three middle
 * diagonals, leaves three candidates; exchanges that cannot change the result are left out. */
#define MEDIAN25_NETWORK(X) \
    X(0, 1) X(3, 4) X(2, 4) X(2, 3) X(1, 4) X(0, 3) X(1, 3) X(8, 9) X(5, 6) \
    X(6, 7) X(5, 8) X(6, 9) X(7, 9) X(6, 8) X(7, 8) X(13, 14) X(10, 11) X(10, 12) \
    X(11, 12) X(10, 13) X(11, 14) X(12, 14) X(11, 13) X(12, 13) X(15, 16) X(17, 19) X(17, 18) \
    X(16, 19) X(15, 18) X(15, 17) X(16, 18) X(16, 17) X(20, 21) X(23, 24) X(22, 23) X(21, 24) \
    X(20, 23) X(20, 22) X(21, 22) X(3, 7) X(11, 15) X(7, 15) X(4, 8) X(16, 20) X(12, 16) \
    X(8, 20) X(4, 16) X(4, 12) X(8, 16) X(8, 12) X(9, 13) X(17, 21) X(9, 17) X(15, 12) \
    X(12, 9) X(15, 12)
/* clang-format on */

#define MEDIAN25_RESULT 12
