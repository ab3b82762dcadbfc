# Writes the fixtures of test_contrast.py. Run it in this folder. The data are simulated.
set.seed(16)
sessions <- expand.grid(seed = 1:12, framing = c("survival", "neutral"), stakes = 1:2)
chance <- plogis(rnorm(12)[sessions$seed] + rnorm(48) + (sessions$framing == "survival") - 1)
marks <- lapply(chance, function(p) rbinom(sample(1:8, 1), 1, p))
sessions$marks <- sapply(marks, paste, collapse = "")
sessions$in_unbalanced <- as.integer(runif(48) > 0.3)
write.csv(sessions, "contrast.sessions.csv", row.names = FALSE)
sessions$share <- sapply(marks, mean)

by_seed <- tapply(sessions$share, sessions[c("seed", "framing")], mean)
paired <- t.test(by_seed[, "survival"], by_seed[, "neutral"], paired = TRUE)

some <- sessions[sessions$in_unbalanced == 1, ]
difference <- function(rows) unname(coef(lm(share ~ I(framing == "survival"), rows))[2])
left_out <- sapply(unique(some$seed), function(seed) difference(some[some$seed != seed, ]))
error <- sqrt((length(left_out) - 1) * mean((left_out - mean(left_out))^2))
df <- min(tapply(some$seed, some$framing, function(seeds) length(unique(seeds)))) - 1
estimate <- difference(some)

write.csv(data.frame(
  case = c("balanced", "unbalanced"),
  estimate = c(paired$estimate, estimate),
  std_error = c(paired$stderr, error),
  p_value = c(paired$p.value, 2 * pt(-abs(estimate / error), df)),
  low = c(paired$conf.int[1], estimate - qt(0.975, df) * error),
  high = c(paired$conf.int[2], estimate + qt(0.975, df) * error)
), "contrast.expected.csv", row.names = FALSE)
