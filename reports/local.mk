# A page has every file of style/ and common/, and of lesson/ or slider/ if it needs them, in this order.
embedded += \
	%D%/page/common/dom.js \
	%D%/page/common/legends.js \
	%D%/page/common/sections.js \
	%D%/page/common/terms.js \
	%D%/page/common/tips.js \
	%D%/page/common/values.js \
	%D%/page/head.html \
	%D%/page/lesson/steps.js \
	%D%/page/slider/clock.js \
	%D%/page/slider/history.js \
	%D%/page/slider/nodes.js \
	%D%/page/slider/overview.js \
	%D%/page/slider/queue.js \
	%D%/page/slider/run.js \
	%D%/page/slider/search.js \
	%D%/page/slider/text.js \
	%D%/page/slider/view.js \
	%D%/page/style/base.css \
	%D%/page/style/charts.css \
	%D%/page/style/lesson.css \
	%D%/page/style/slider.css \
	%D%/page/style/tables.css

nobase_dist_pkgdata_DATA += \
	%D%/curves.sql \
	%D%/jobs-that-changed.sql \
	%D%/never-placed.sql \
	%D%/waits-by-namespace.sql \
	%D%/who-preempts-whom.sql \
	%D%/worst-waits.sql
