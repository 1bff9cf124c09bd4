# Each folder lists its own sources.
include %D%/base/local.mk
include %D%/format/local.mk
include %D%/model/local.mk
include %D%/decode/local.mk
include %D%/input/local.mk
include %D%/whatif/local.mk
include %D%/run/local.mk
include %D%/engine/local.mk
include %D%/policy/local.mk
include %D%/results/local.mk
include %D%/analysis/local.mk
include %D%/report/local.mk
include %D%/cli/local.mk
EXTRA_DIST += %D%/layers.txt
