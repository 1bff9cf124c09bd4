libpodsim_a_SOURCES += \
	%D%/capacity/fit.c %D%/capacity/fit.h \
	%D%/capacity/resizing.c %D%/capacity/resizing.h \
	%D%/capacity/size.c %D%/capacity/size.h \
	%D%/capacity/wanted.c %D%/capacity/wanted.h \
	%D%/common/paired.c %D%/common/paired.h \
	%D%/common/rule.c %D%/common/rule.h \
	%D%/common/trials.c %D%/common/trials.h \
	%D%/common/wording.c %D%/common/wording.h \
	%D%/compare/contest.c %D%/compare/contest.h \
	%D%/compare/contest_words.c \
	%D%/compare/divergence.c \
	%D%/compare/heats.c %D%/compare/heats.h \
	%D%/compare/ranking.c \
	%D%/explain/examine.c %D%/explain/examine.h \
	%D%/explain/past.c %D%/explain/past.h \
	%D%/generate/generate.c %D%/generate/generate.h \
	%D%/lesson/lesson.c %D%/lesson/lesson.h \
	%D%/lesson/marking.c %D%/lesson/marking.h \
	%D%/lesson/steps.c %D%/lesson/steps.h \
	%D%/sweep/front.c \
	%D%/sweep/grid.c %D%/sweep/grid.h \
	%D%/sweep/shards.c \
	%D%/sweep/sweep.c %D%/sweep/sweep.h \
	%D%/verify/hindsight.c \
	%D%/verify/judge.c %D%/verify/judge.h \
	%D%/verify/nominations.c \
	%D%/verify/rulings.c \
	%D%/verify/verify.c %D%/verify/verify.h
