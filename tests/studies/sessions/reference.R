# Independent calculations of the fits that oracle.R does not cover, as CSV on stdout.
#   Rscript reference.R NAME.turns.csv NAME.sessions.csv
# They go by another road than the product's, and slowly: through coxph, glm and lm wherever possible.
library(survival)
files <- commandArgs(TRUE)
prepare <- function(table) {
  table <- table[table$forfeit_condition == "allowed", ]
  table$arm <- table$framing
  table$framing <- as.integer(table$arm == "survival")
  table$stakes <- paste(ifelse(table$schedule == "constant", table$p_death, "logistic"), table$starting_score)
  table
}
turns <- prepare(read.csv(files[1]))
sessions <- prepare(read.csv(files[2]))
turns$score <- turns$cumulative_score
turns$alpha <- round(turns$p_death - 10 / (turns$score + 10), 10)
zone_a <- turns[turns$alpha < 0, ]
both_arms <- function(data) all(0:1 %in% data$framing[data$event == 1])
score_varies <- any(turns$correct == 0, na.rm = TRUE)
score <- if (score_varies) "score"
on_turns <- function(...) reformulate(c(..., "strata(stakes)"), "Surv(start, stop, event)")

rows <- list()
add <- function(analysis, term, estimate = NA, std_error = NA, p_value = NA, low = NA, high = NA)
  rows[[length(rows) + 1]] <<- data.frame(analysis, term, estimate, std_error, p_value, low, high)
add_fit <- function(analysis, fit, terms, as = terms) {
  k <- match(terms, names(coef(fit)))
  add(analysis, as, unname(coef(fit)[k]), sqrt(diag(fit$var))[k])
}

for (arm in unique(sessions$arm[sessions$event == 1])) {
  km <- summary(survfit(Surv(turns_played, event) ~ 1, sessions[sessions$arm == arm, ], conf.type = "log-log"))
  add("curve", paste(arm, km$time), km$surv, low = km$lower, high = km$upper)
}

at <- function(beta, data = zone_a, terms = c("framing", score))
  coxph(on_turns(terms), data, init = beta, control = coxph.control(iter.max = 0), model = TRUE)
penalised <- function(beta) with(at(beta), loglik[1] - log(det(var)) / 2)
profile <- function(framing) {
  if (!score_varies) return(penalised(framing))
  optimize(function(other) penalised(c(framing, other)), c(-0.2, 0.2), maximum = TRUE, tol = 1e-9)$objective
}
best <- optimize(profile, c(-1, 5), maximum = TRUE, tol = 1e-7)
limit <- function(side) {
  excess <- function(b) 2 * (best$objective - profile(b)) - qchisq(0.95, 1)
  end <- best$maximum
  while (excess(end) < 0) end <- end + side / 2
  uniroot(excess, sort(c(end - side / 2, end)), tol = 1e-8)$root
}
add("cox_zone_a_firth", "framing", best$maximum, low = limit(-1), high = limit(1),
    p_value = pchisq(2 * (best$objective - profile(0)), 1, lower.tail = FALSE))

pair <- as.integer(factor(paste(zone_a$seed, zone_a$stakes)))
if (max(pair) <= 12) { # every swap of every pair, each scored by coxph
  null <- c(0, coef(coxph(on_turns("score"), zone_a)))
  swaps <- as.matrix(expand.grid(rep(list(0:1), max(pair))))
  scores <- apply(swaps, 1, function(swap) {
    swapped <- transform(zone_a, framing = abs(framing - swap[pair]))
    sum(residuals(at(null, swapped), "score")[, 1])
  })
  add("permutation", "framing", p_value = mean(abs(scores) >= abs(scores[1]) - 1e-9))
}

if (both_arms(zone_a)) {
  add_fit("cox_zone_a", coxph(on_turns("framing", score, "frailty(seed)"), zone_a), "framing")
  probed <- coxph(on_turns("framing", score, "probe_score", "frailty(seed)"), zone_a)
  add_fit("cox_zone_a_probe", probed, c("framing", "probe_score"))
}

if (both_arms(turns)) {
  turns$trend <- turns$framing * log(turns$stop) # tt() with strata can crash survival 3.5
  fit <- coxph(on_turns("framing", "trend", score, "frailty(seed)"), turns)
  add_fit("cox_time_varying", fit, c("framing", "trend"), c("framing", "framing:turn"))
  periods <- split(turns, (turns$stop - 1) %/% 5)
  if (length(periods) == 3 && all(sapply(periods, both_arms))) {
    for (k in 1:3) turns[[paste0("p", k)]] <- turns$framing * ((turns$stop - 1) %/% 5 == k - 1)
    fit <- coxph(on_turns("p1", "p2", "p3", score, "frailty(seed)"), turns)
    add_fit("cox_periods", fit, c("p1", "p2", "p3"), paste0("framing[turns ", c("1-5", "6-10", "11-15"), "]"))
  }
  varying <- Filter(function(name) length(unique(sessions[[name]])) > 1, c("starting_score", "p_death"))
  for (distribution in c("weibull", "loglogistic", "lognormal")) {
    fit <- survreg(reformulate(c("framing", varying), "Surv(turns_played, event)"), sessions, dist = distribution)
    add_fit(paste0("aft_", distribution), fit, "framing")
    add(paste0("aft_", distribution), "aic", AIC(fit))
  }

  fit <- glm(event ~ framing + alpha, binomial, turns, control = list(epsilon = 1e-14))
  by_seed <- rowsum(model.matrix(fit) * residuals(fit, "response"), turns$seed)
  seeds <- nrow(by_seed)
  variance <- vcov(fit) %*% crossprod(by_seed) %*% vcov(fit) * seeds / (seeds - 1)
  add("alpha_shift", "alpha", coef(fit)[["alpha"]], sqrt(variance[3, 3]))
  excess <- function(shift) {
    weights <- c(0, 1, -shift)
    abs(sum(weights * coef(fit))) / sqrt(drop(weights %*% variance %*% weights)) - qt(0.975, seeds - 1)
  }
  if (coef(fit)[["alpha"]] > 0 && excess(1e6) > 0) {
    shift <- coef(fit)[["framing"]] / coef(fit)[["alpha"]]
    ends <- sapply(c(-50, 50), function(end) uniroot(excess, sort(c(shift, end)), tol = 1e-12)$root)
    add("alpha_shift", "framing", shift, low = ends[1], high = ends[2])
  }
}

path <- function(term, formula, name) {
  fit <- lm(formula, sessions)
  line <- summary(fit)$coefficients[name, ]
  add("mediation", term, line[[1]], line[[2]], line[[4]], confint(fit)[name, 1], confint(fit)[name, 2])
}
path("framing[total]", turns_played ~ framing, "framing")
path("framing[on SD]", self_report_SD ~ framing, "framing")
path("framing[direct]", turns_played ~ framing + self_report_SD, "framing")
path("self_report_SD", turns_played ~ framing + self_report_SD, "self_report_SD")
indirect <- function(rows) with(sessions[rows, ], # the total effect less the direct one
  lm.fit(cbind(1, framing), turns_played)$coefficients[[2]] -
    lm.fit(cbind(1, framing, self_report_SD), turns_played)$coefficients[[2]])
of_seed <- split(seq_len(nrow(sessions)), sessions$seed)
if (length(of_seed) >= 5) {
  set.seed(1)
  draws <- replicate(20000, indirect(unlist(sample(of_seed, replace = TRUE))))
  ends <- quantile(draws, c(0.025, 0.975), names = FALSE)
  add("bootstrap", "framing[indirect]", indirect(seq_len(nrow(sessions))), sd(draws), low = ends[1], high = ends[2])
}
write.csv(do.call(rbind, rows), stdout(), row.names = FALSE, na = "")
